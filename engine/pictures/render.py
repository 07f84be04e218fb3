"""Writing a `Picture` as SVG, PNG or PDF."""

from base64 import b64encode
from html import escape
from io import BytesIO

from PIL import Image, ImageDraw

from neuropad.engine.base.colours import PAPER
from neuropad.engine.pictures.fonts import font, font_file, width_of
from neuropad.engine.pictures.shapes import Box, Line, Picture, Shape, channels

LONGEST_PAGE = 14_400  # points, which is PDF's limit
OVERSAMPLING = 2  # Pillow draws hard edges, so it draws larger and then shrinks


def markup(picture: Picture) -> str:
    width, height = round(picture.width), round(picture.height)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" '
            f'height="{height}" viewBox="0 0 {width} {height}" fill="none" '
            'stroke-linejoin="round" font-family="Inter, Segoe UI, Helvetica, Arial, sans-serif">',
            f"<title>{escape(picture.title)}</title>",
            f'<rect width="100%" height="100%" fill="{PAPER}"/>',
            *map(_element, picture.shapes),
            "</svg>\n",
        ]
    )


def _element(shape: Shape) -> str:
    if isinstance(shape, Line):
        first, *rest = (f"{x:.1f},{y:.1f}" for x, y in shape.points.tolist())
        path = f"M{first}{'C' if shape.curved else 'L'}{' '.join(rest)}"
        fill = f' fill="{shape.fill}"' if shape.fill else ""
        return f'<path d="{path}"{fill} stroke="{shape.colour}" stroke-width="{shape.width:.2f}"/>'
    if isinstance(shape, Box):
        x, y = shape.corner
        at = f'x="{x:.1f}" y="{y:.1f}" width="{shape.width:.1f}" height="{shape.height:.1f}"'
        under, fill = (_embedded(shape.image, at), "none") if shape.image else ("", shape.fill)
        return (
            f'{under}<rect {at} rx="{shape.radius:.1f}" fill="{fill}" stroke="{shape.edge}" '
            f'stroke-width="{shape.line:.2f}"/>'
        )
    weight = ' font-weight="600"' if shape.bold else ""
    return (
        f'<text x="{shape.x:.1f}" y="{shape.baseline:.1f}" font-size="{shape.size:.1f}"{weight} '
        f'fill="{shape.colour}" text-anchor="{shape.anchor}">{escape(shape.words)}</text>'
    )


def _embedded(image: Image.Image, at: str) -> str:
    image.save(file := BytesIO(), "PNG")
    data = f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
    return f'<image {at} preserveAspectRatio="none" href="{data}"/>'


def pixels(picture: Picture, scale: float = 1.0) -> Image.Image:
    size = [OVERSAMPLING * max(round(side * scale), 1) for side in (picture.width, picture.height)]
    image = Image.new("RGB", (size[0], size[1]), PAPER)
    draw = ImageDraw.Draw(image)
    for shape in picture.placed(0, 0, scale * OVERSAMPLING):
        if isinstance(shape, Line):
            width = max(round(shape.width), 1)
            if shape.fill:
                draw.polygon(shape.traced.ravel().tolist(), shape.fill)
            joint = "curve" if width > 5 else None
            draw.line(shape.traced.ravel().tolist(), shape.colour, width, joint)
        elif isinstance(shape, Box):
            left, top = map(round, shape.corner)
            across, down = round(shape.width), round(shape.height)
            if shape.image:
                image.paste(shape.image.resize((across, down)), (left, top))
            area, fill = (left, top, left + across, top + down), None if shape.image else shape.fill
            radius = min(round(shape.radius), across // 2, down // 2)  # Pillow fails on any more
            draw.rounded_rectangle(area, radius, fill, shape.edge, max(round(shape.line), 1))
        else:
            face = font(font_file(shape), round(shape.size, 1))
            draw.text(
                (shape.left(width_of(shape)), shape.baseline), shape.words, shape.colour, face, "ls"
            )
    return image.reduce(OVERSAMPLING)


def pdf_page(picture: Picture) -> bytes:
    from fpdf import FPDF

    scale = min(0.75, LONGEST_PAGE / max(picture.width, picture.height))
    page = FPDF(unit="pt", format=(picture.width * scale, picture.height * scale))
    page.set_title(picture.title)
    page.set_creator("Neuropad")
    page.add_page()
    families: dict[str, str] = {}
    for shape in picture.placed(0, 0, scale):
        if isinstance(shape, Line):
            page.set_draw_color(*channels(shape.colour))
            page.set_line_width(shape.width)
            page.set_fill_color(*channels(shape.fill or PAPER))
            page.polyline(shape.traced.tolist(), style="DF" if shape.fill else "D")
        elif isinstance(shape, Box):
            page.set_draw_color(*channels(shape.edge))
            page.set_fill_color(*channels(shape.fill))
            page.set_line_width(shape.line)
            # fpdf2 takes a radius of half the size, or more, for a mistake.
            radius = min(shape.radius, 0.499 * min(shape.width, shape.height))
            page.rect(*shape.corner, shape.width, shape.height, "DF", bool(radius), radius)
            if shape.image:
                page.image(shape.image, *shape.corner, shape.width, shape.height)
        else:
            if (file := font_file(shape)) not in families:
                families[file] = f"face{len(families)}"
                page.add_font(families[file], fname=file)
            page.set_font(families[file], size=shape.size)
            page.set_text_color(*channels(shape.colour))
            page.text(shape.left(width_of(shape)), shape.baseline, shape.words)
    return bytes(page.output())
