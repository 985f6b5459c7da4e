"""Short questions on the ideas behind BIC, with an explanation for every choice.

Saved worksheets hold a question's key and the index of a choice, so never change a key or reorder choices.
"""

from core.base.record import Value


class Idea(Value):
    """A short question with choices. `right` is the index of the right one."""

    key: str
    question: str
    right: int
    choices: tuple[tuple[str, str], ...]  # Each with its explanation.


_ON_BIC = (
    Idea(
        "count",
        "A regression has an intercept, one slope and a factor with three levels. What is k?",
        2,
        (
            ("3", "That counts the terms. The factor has two coefficients, and the variance counts too."),
            ("4", "That is p, the coefficients. The error variance is estimated as well."),
            ("5", "The intercept, the slope, two coefficients for the factor, and the error variance."),
            ("6", "The intercept already covers the first level, so three levels add only two coefficients."),
        ),
    ),
    Idea(
        "fit-sign",
        "The larger model has the smaller RSS. What is the sign of n ln(RSS of larger / RSS of simpler)?",
        0,
        (
            ("Negative", "The ratio is below 1, so its logarithm is negative: a better fit pulls BIC down."),
            ("Positive", "A better fit sounds positive, but the logarithm of a ratio below 1 is negative."),
            ("It depends on n", "n is positive, so it changes the term's size and never its sign."),
        ),
    ),
    Idea(
        "read-sign",
        "BIC(larger) − BIC(simpler) is +3. What does that say?",
        1,
        (
            ("The larger model is favored", "Lower BIC is better, and here the larger model's is higher."),
            ("The simpler model is favored", "The larger model's BIC is higher by 3, and lower is better."),
            (
                "The added coefficient is zero",
                "BIC ranks two candidates on one sample. "
                "A real effect can be too small to make up for its penalty.",
            ),
        ),
    ),
    Idea(
        "changes-with-n",
        "An added term lowers RSS by 10%. BIC favors it at n = 50, but not at n = 20. Why?",
        2,
        (
            (
                "The penalty for each parameter shrinks as n grows",
                "The penalty, ln n for each parameter, grows; it just grows slowly.",
            ),
            (
                "RSS gets smaller with more data",
                "RSS is a sum, and tends to grow. Here the ratio is held fixed.",
            ),
            (
                "The fit term grows faster than the penalty",
                "The fit term is proportional to n, and the penalty only to ln n.",
            ),
        ),
    ),
    Idea(
        "larger-n",
        "If n is large enough, does BIC always favor the larger model?",
        1,
        (
            (
                "Yes, the fit term always overtakes the penalty",
                "Only if the RSS ratio stays below 1 by a fixed amount, "
                "as the plot assumes. Real data may not do that.",
            ),
            (
                "No, only if the added term really helps",
                "If it does nothing, the ratio drifts toward 1: "
                "the fit term stays small while the penalty grows.",
            ),
            (
                "No, a large n always favors the simpler model",
                "The penalty does grow, but a real improvement in fit grows faster.",
            ),
        ),
    ),
    Idea(
        "same-rows",
        "One model was fitted to 116 rows, and another to 111 of them. Why are their BICs not ranked?",
        0,
        (
            (
                "Their BICs are sums over different rows of data",
                "Five rows can shift BIC by far more than the models differ. "
                "Refit both on the rows they share.",
            ),
            (
                "They can be, once each BIC is divided by its own n",
                "The five rows still count for only one of the models.",
            ),
            (
                "Only because ln n differs between them",
                "That part is tiny. It is −2ℓ that changes most with the rows.",
            ),
        ),
    ),
    Idea(
        "aic",
        "Why does BIC tend to pick smaller models than AIC?",
        1,
        (
            ("It measures the fit another way", "Both start from the same −2ℓ."),
            ("Its penalty is ln n for a parameter, not 2", "From n = 8 on, ln n is more than 2."),
            ("It counts more parameters", "Both count the same k."),
        ),
    ),
    Idea(
        "cross-validation",
        "When is cross-validation a safer guide than BIC?",
        2,
        (
            (
                "Always, since it uses held-out rows",
                "It is noisy in small samples, and needs folds that keep related rows together.",
            ),
            (
                "When the models were fitted to different sets of rows",
                "Cross-validation also needs one response and the same rows.",
            ),
            (
                "For prediction, when the errors may not be Gaussian",
                "It measures the error on held-out rows directly, "
                "without assuming Gaussian errors of one variance.",
            ),
        ),
    ),
)
_ON_ERRORS = (
    Idea(
        "training-error",
        "You add a column of random numbers to a least-squares model. What happens to its training RSS?",
        0,
        (
            (
                "It falls, or stays the same",
                "The fit could give the new column a coefficient of 0, so it never does worse. "
                "By chance, it nearly always does a little better.",
            ),
            (
                "It rises, because the column is only noise",
                "That is what tends to happen to the test error. "
                "On the training rows, least squares uses even noise to get closer.",
            ),
            (
                "It can rise or fall, by chance",
                "Chance decides only how far it falls. "
                "The old fit is still available, with a coefficient of 0.",
            ),
        ),
    ),
    Idea(
        "test-error",
        "Which of these measures a model's test error?",
        1,
        (
            (
                "Its mean squared error on the rows that it was fitted to",
                "That is the training error. The fit has seen those rows, so it is usually too small.",
            ),
            (
                "Its mean squared error on new rows",
                "The rows played no part in the fit, so they show how well it predicts.",
            ),
            (
                "The p-value of its F test",
                "That tests whether the slopes are all 0. It is not an error of prediction.",
            ),
        ),
    ),
    Idea(
        "flexibility",
        "A true curve bends once. You fit polynomials of degree 1 to 15 to 30 noisy points. "
        "What does the test error usually do?",
        2,
        (
            (
                "It falls with every degree",
                "The training error does that. High degrees follow the noise, which new points do not share.",
            ),
            ("It rises with every degree that you add", "A line misses the bend, so the first step helps."),
            (
                "It falls at first, and then rises",
                "At first the curve gains the real bend. After that it gains only noise.",
            ),
        ),
    ),
    Idea(
        "overfitting",
        "Model A has training MSE 2 and test MSE 9. Model B has 4 and 5. Which should you use to predict?",
        0,
        (
            (
                "Model B, for its lower test MSE",
                "Predictions are for new rows. The wide gap for Model A suggests that it has fitted noise.",
            ),
            (
                "Model A, for its lower training MSE",
                "A model can be close to its own rows just by following their noise.",
            ),
            (
                "Either: neither wins on both",
                "The two figures do not count equally. Only the test MSE is about new rows.",
            ),
        ),
    ),
    Idea(
        "why-penalty",
        "Why do Cp, AIC and BIC add a penalty to the training fit?",
        1,
        (
            (
                "Larger models take longer to fit",
                "Time plays no part. The penalty depends on the number of parameters.",
            ),
            (
                "The training fit favors larger models",
                "Each parameter lets a model follow some noise, so the fit alone would always pick the "
                "largest of nested models.",
            ),
            (
                "Larger models have a larger training RSS",
                "Adding a term never raises the training RSS. That is why the RSS alone cannot choose.",
            ),
        ),
    ),
    Idea(
        "reused-test-rows",
        "You try 200 models, and keep the one with the lowest error on one test set. "
        "What can you say of that error?",
        2,
        (
            (
                "It is fair, since no model was fitted to those rows",
                "No model was fitted to them, but they were used to choose. That lets their noise in too.",
            ),
            (
                "It is probably too high",
                "You kept the lowest of 200 figures, so luck has pushed it down, not up.",
            ),
            (
                "It is probably too low",
                "The winner was partly lucky on those rows. "
                "To measure its error, use rows that played no part in the choice.",
            ),
        ),
    ),
    Idea(
        "noise-floor",
        "The errors have variance 4, and you have found the true model. "
        "What test MSE can you expect, with very many rows?",
        0,
        (
            ("About 4", "Each new observation has its own error, which no model can predict."),
            (
                "About 0",
                "More rows make the coefficients exact, but each new observation still has its own error.",
            ),
            ("About 2", "That is the standard deviation. MSE is in squared units, like the variance."),
        ),
    ),
    Idea(
        "more-rows",
        "You fit the same model to 20 rows, and then to 2,000. "
        "What usually happens to the gap between test MSE and training MSE?",
        1,
        (
            (
                "It gets wider",
                "The RSS grows with n, but MSE is an average. "
                "With more rows, the fit follows less of the noise.",
            ),
            (
                "It gets much narrower",
                "The same few coefficients cannot follow the noise of 2,000 rows. "
                "Both errors come close to the same value.",
            ),
            (
                "It stays the same",
                "The gap depends on the number of coefficients for each row, which is now far smaller.",
            ),
        ),
    ),
)
_ON_RELATED_ROWS = (
    Idea(
        "cells-of-mice",
        "In the example of the mice, the drug has no effect. There are 8 mice, with 10 cells from each. "
        "Why does the model with a drug effect lead, if the rows are taken as independent?",
        1,
        (
            (
                "With 80 rows, BIC always picks the larger model",
                "With independent rows, a useless term wins less often as n grows.",
            ),
            (
                "A chance difference between mice is counted 10 times",
                "The cells of a mouse share its luck. They count as 80 pieces of evidence about the drug, "
                "though there are only 8.",
            ),
            (
                "The penalty is too small when a term is a factor",
                "The penalty is ln n for every parameter. It is the fit term that is far too large.",
            ),
        ),
    ),
    Idea(
        "allowing-for-mice",
        "You allow for related rows, and the model with no effect now has the lower BIC. What changed?",
        2,
        (
            (
                "The drug effect now has a larger penalty",
                "Both models gain one parameter, and n is still 80. So the penalties differ just as before.",
            ),
            (
                "The data now show that the drug has no effect",
                "A lower BIC does not show that. With 8 mice, a real effect could easily be missed.",
            ),
            (
                "The drug effect now gains less in the fit term",
                "Both models now expect mice to differ. So a difference between two sets of 4 mice is no "
                "longer a surprise, and explaining it gains little.",
            ),
        ),
    ),
)
IDEAS_BY_HEADING = {"BIC": (*_ON_BIC, *_ON_RELATED_ROWS), "Training error and test error": _ON_ERRORS}
