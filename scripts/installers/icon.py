"""Turns the drawing that the first argument names into the Windows icon that the second names."""

import sys

from PIL import ImageQt
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

drawing = QImageReader(sys.argv[1])
drawing.setScaledSize(QSize(256, 256))
ImageQt.fromqimage(drawing.read()).save(sys.argv[2])
