#!/bin/sh
# Writes PSPP's printouts. Run it in this folder, after make.R.
run() {
  printf '%s\n' "GET DATA /TYPE=TXT /FILE='crops.csv' /DELIMITERS=',' /FIRSTCASE=2" \
    "  /VARIABLES=water F8.2 sun F8.2 soil A4 w F1 crop F8.2 gappy A8 twice F8.2 big F12.2 good F1." EXECUTE. "$3" |
    pspp -O box="$2" -O width=120 - > "../pspp_$1.txt"
}
run two ascii "REGRESSION /VARIABLES=water /DEPENDENT=crop.
REGRESSION /VARIABLES=water sun /DEPENDENT=crop."
run origin unicode "SET DECIMAL=COMMA.
REGRESSION /VARIABLES=water sun /ORIGIN /DEPENDENT=crop."
run big ascii "REGRESSION /VARIABLES=water sun /DEPENDENT=big."
run logistic ascii "LOGISTIC REGRESSION good WITH water."
