"""A bar chart of ratios, as SVG."""

from html import escape

LEFT, WIDTH, ROW, TOP = 350, 360, 24, 40


def svg(bars):
    unit, height = WIDTH / max(ratio for _, ratio in bars), TOP + ROW * len(bars) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 60} {height}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="22" font-weight="bold">The peer\'s CPU time divided by ours</text>',
    ]
    for row, (title, ratio) in enumerate(bars):
        y = TOP + ROW * row
        parts += [
            f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{escape(title)}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{ratio * unit:.0f}" height="17" fill="#3f51b5"/>',
            f'<text x="{LEFT + ratio * unit + 6:.0f}" y="{y + 13}">{ratio:.3g}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
