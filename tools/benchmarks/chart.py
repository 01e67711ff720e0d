"""Draws each figure as a share of its target."""

from html import escape

from measure import Row

LABELS, UNIT, LINE, MOST = 350, 200, 22, 2.0
MET, MISSED = "#2a7f62", "#c2542d"


def svg(rows: list[Row]) -> str:
    shares = [(row, row.value / row.target) for row in rows if row.target]
    width, height = LABELS + round(UNIT * MOST) + 70, LINE * (len(shares) + 2)
    target = LABELS + UNIT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{target}" y="16" text-anchor="middle">target (shorter is better)</text>',
        f'<path d="M{target} {LINE}V{height - 8}" stroke="#888" stroke-dasharray="4 3"/>',
    ]
    for number, (row, share) in enumerate(shares, 2):
        y = number * LINE
        length, label = round(UNIT * min(share, MOST)), escape(row.measure.replace("`", ""))
        colour = MET if share <= 1 else MISSED
        parts += [
            f'<text x="{LABELS - 8}" y="{y}" text-anchor="end">{label}</text>',
            f'<rect x="{LABELS}" y="{y - 12}" width="{length}" height="15" fill="{colour}"/>',
            f'<text x="{LABELS + length + 5}" y="{y}">{row.spell(row.value)}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
