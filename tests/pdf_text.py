"""Reading our PDFs back with a library that did not write them."""

from pypdf import PdfReader


def pages_of(path):
    return PdfReader(path).pages


def text_of(path):
    """With every run of white space as one space."""
    return " ".join(word for page in pages_of(path) for word in page.extract_text().split())
