"""The .svg, .png and .pdf exports of the diagram."""

from io import BytesIO

from neuropad.engine.export.formats import Options
from neuropad.engine.pictures.diagram import diagram
from neuropad.engine.pictures.render import markup, pdf_page, pixels
from neuropad.engine.project.project import Project

LONGEST_PNG = 2_200  # pixels


def svg(project: Project, options: Options) -> bytes:
    return markup(diagram(project)).encode()


def png(project: Project, options: Options) -> bytes:
    picture, file = diagram(project), BytesIO()
    scale = min(2.0, LONGEST_PNG / max(picture.width, picture.height))
    pixels(picture, scale).save(file, "PNG", compress_level=2, dpi=(96 * scale, 96 * scale))
    return file.getvalue()


def pdf(project: Project, options: Options) -> bytes:
    return pdf_page(diagram(project))
