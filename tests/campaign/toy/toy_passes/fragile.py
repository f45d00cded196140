"""Takes its process down on programs that multiply."""

import os


def transform(text: str) -> str:
    if " = mul " in text:
        os.abort()
    return text
