from difftest.model.choices import Choices


class ByteChoices(Choices):
    """Draws from the bytes, and then 0 for ever: the extremes that a seed never gives."""

    def __init__(self, data):
        self._data = data
        self._position = 0

    def below(self, bound):
        start = self._position
        self._position += ((bound - 1).bit_length() + 7) // 8
        return int.from_bytes(self._data[start : self._position], "big") % bound
