"""A plot as SVG."""

from html import escape

from core.plots.drawing import FONT_SIZE, Disc, Patch, Shape, Stroke, Words, draw
from core.plots.plot import Ink, Plot


def as_svg(plot: Plot, width: int, height: int) -> str:
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="{FONT_SIZE}" role="img">',
            f"<title>{_escaped(plot.description)}</title>",
            f'<rect width="{width}" height="{height}" fill="{Ink.PAPER.on_paper}"/>',
            *map(_element, draw(plot, width, height)),
            "</svg>",
        ]
    )


def _element(shape: Shape) -> str:
    color = shape.ink.on_paper
    match shape:
        case Patch(box=(left, top, right, bottom)):
            size = f'width="{right - left:.1f}" height="{bottom - top:.1f}"'
            return f'<rect x="{left:.1f}" y="{top:.1f}" {size} fill="{color}"/>'
        case Stroke(points, _, width, dash):
            path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
            pattern = " ".join(f"{length * width:.1f}" for length in dash.value) or "none"
            pen = f'stroke="{color}" stroke-width="{width:.1f}" stroke-dasharray="{pattern}"'
            return f'<polyline points="{path}" fill="none" {pen}/>'
        case Disc((x, y), radius, _, hollow):
            paint = f'fill="{Ink.PAPER.on_paper}" stroke="{color}"' if hollow else f'fill="{color}"'
            return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" {paint}/>'
        case Words(text, (x, y), _, anchor, upward):
            place = (
                f'transform="translate({x:.1f} {y:.1f}){" rotate(-90)" * upward}" y="{FONT_SIZE * 0.35:.1f}"'
            )
            return f'<text {place} text-anchor="{anchor}" fill="{color}">{_escaped(text)}</text>'
    raise AssertionError(shape)


def _escaped(text: str) -> str:
    """XML has no way to spell a control character."""
    return escape("".join(filter(str.isprintable, text)))
