import re
import subprocess
from io import BytesIO

from core.documents.blocks import Text
from core.documents.sheet import Sheet
from tests.pdfs import pages_of


def draw_pages(sheet, texts):
    for text in texts:
        Text(text).draw_at(sheet, 10, 40)
        sheet.end_page()


def test_each_page_reaches_the_file_as_it_ends():
    file = BytesIO()
    sheet = Sheet((400, 80), file=file)
    for count, text in enumerate(["one", "น้ำผึ้ง"], 1):
        draw_pages(sheet, [text])
        assert file.getvalue().count(b"endstream") == count
    sheet.finish()
    assert pages_of(file.getvalue()) == ["one", "น้ำผึ้ง"]


def test_the_table_at_the_end_points_to_every_object():
    """Poppler would mend a wrong table without a word, but a printer may not."""
    sheet = Sheet((400, 80))
    draw_pages(sheet, ["one", "李梅"])
    pdf = sheet.pdf()
    table = pdf[int(re.search(rb"startxref\n(\d+)\n%%EOF\n$", pdf)[1]) :]
    offsets = re.findall(rb"(\d{10}) 00000 n \n", table)
    assert table.startswith(b"xref\n0 %d\n" % (len(offsets) + 1))
    assert len(offsets) == pdf.count(b"\nendobj\n")
    for number, offset in enumerate(offsets, 1):
        assert pdf.startswith(b"%d 0 obj\n" % number, int(offset))


def test_a_title_stays_text():
    title = "ใบส่งตัว ) /Author (x \\"
    sheet = Sheet((400, 80), title)
    draw_pages(sheet, ["one"])
    facts = subprocess.run(["pdfinfo", "-"], input=sheet.pdf(), capture_output=True, check=True)
    assert title in facts.stdout.decode()
