"""Change the case of generated text."""


def capitalize_first_letter(text: str) -> str:
    """Return `text` with its first character in upper case. Unlike `str.capitalize`, keep the case of the rest."""
    return text[:1].upper() + text[1:]
