"""Putting a font into a PDF: only the glyphs that were drawn, with the text that each stands for."""

import uharfbuzz
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName, PDFString

from core.documents.fonts import load_font
from core.documents.pdf_file import PdfFile, Reference

_METRICS = {"Flags": 4, "ItalicAngle": 0, "Ascent": 1069, "Descent": -293, "CapHeight": 714, "StemV": 80}
# The text is already shaped, so a reader needs none of these.
_SHAPING_TABLES = (b"GSUB", b"GPOS", b"GDEF")


def embed_font(pdf: PdfFile, name: str, glyphs: set[tuple[int, str]]) -> Reference:
    """A font addressed by glyph number. reportlab's own fonts are addressed by character, which shaping outgrows."""
    font, meanings = load_font(name), _meanings(glyphs)
    wanted = uharfbuzz.SubsetInput()
    wanted.glyph_set.update(uharfbuzz.Set(meanings))
    wanted.flags = uharfbuzz.SubsetFlags.RETAIN_GIDS | uharfbuzz.SubsetFlags.NO_HINTING
    wanted.drop_table_tag_set.update(uharfbuzz.Set(int.from_bytes(tag) for tag in _SHAPING_TABLES))
    program = uharfbuzz.subset(font.face, wanted).blob.data
    base_name = PDFName(f"SUBSET+{name}")
    descriptor = {
        "Type": PDFName("FontDescriptor"),
        "FontName": base_name,
        "FontBBox": PDFArray([-1000, -600, 3000, 1400]),
        "FontFile2": pdf.add_stream(program, Length1=len(program)),
        **_METRICS,
    }
    glyph_font = {
        "Type": PDFName("Font"),
        "Subtype": PDFName("CIDFontType2"),
        "BaseFont": base_name,
        "CIDSystemInfo": PDFDictionary(
            {"Registry": PDFString("Adobe"), "Ordering": PDFString("Identity"), "Supplement": 0}
        ),
        "CIDToGIDMap": PDFName("Identity"),
        "FontDescriptor": pdf.add(descriptor),
        "W": PDFArray([f"{glyph} [{font.get_glyph_h_advance(glyph)}]" for glyph in sorted(meanings)]),
    }
    return pdf.add(
        {
            "Type": PDFName("Font"),
            "Subtype": PDFName("Type0"),
            "BaseFont": base_name,
            "Encoding": PDFName("Identity-H"),
            "DescendantFonts": PDFArray([pdf.add(glyph_font)]),
            "ToUnicode": pdf.add_stream(_character_map(meanings)),
        }
    )


def _meanings(glyphs: set[tuple[int, str]]) -> dict[int, str]:
    """A glyph that stood for several texts is copied as the shortest of them that is not empty."""
    meanings: dict[int, str] = {}
    for glyph, text in sorted(glyphs):
        known = meanings.get(glyph)
        if not known or len(text) <= len(known):
            meanings[glyph] = text
    return meanings


def _character_map(meanings: dict[int, str]) -> bytes:
    entries = "".join(
        f"1 beginbfchar <{glyph:04x}> <{text.encode('utf-16-be').hex()}> endbfchar\n"
        for glyph, text in sorted(meanings.items())
        if text
    )
    return (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
        "/CIDSystemInfo <</Registry (Adobe) /Ordering (UCS) /Supplement 0>> def\n"
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
        f"1 begincodespacerange <0000> <ffff> endcodespacerange\n{entries}"
        "endcmap CMapName currentdict /CMap defineresource pop end end"
    ).encode()
