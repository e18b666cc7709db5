"""A QR code's pattern, for the page and for the screen."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import zxingcpp

_DARK = re.compile(b"\x00+")


class Cells(NamedTuple):
    """`pixels` has a byte for each cell, row by row. `width` is the number of cells along a side."""

    pixels: bytes
    width: int

    def dark(self) -> Iterator[tuple[int, int, int]]:
        """Each black stretch: its row, its first column, and the column after its last."""
        for row in range(self.width):
            for stretch in _DARK.finditer(self.pixels[row * self.width : (row + 1) * self.width]):
                yield row, stretch.start(), stretch.end()


def qr_cells(content: str) -> Cells:
    symbol = zxingcpp.create_barcode(content, zxingcpp.BarcodeFormat.QRCode, ec_level="M")
    image = symbol.to_image(add_quiet_zones=False)
    pixels = bytes(memoryview(image))  # type: ignore[arg-type]  # a buffer, which its stub omits
    return Cells(pixels, image.shape[0])
