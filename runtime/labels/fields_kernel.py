"""The slots that have each value of each field, for `where`."""

from __future__ import annotations

from array import array

from runtime.labels.entries_kernel import Conditions, Fields
from runtime.slots import Mask


class FieldIndex:
    def __init__(self) -> None:
        self.slots: dict[object, array[int]] = {}

    def add(self, slot: int, fields: Fields) -> int:
        for pair in fields:
            slots = self.slots.get(pair)
            if slots is None:
                slots = self.slots[pair] = array("i")
            slots.append(slot)
        return 0

    def mask(self, conditions: Conditions, visible: bytearray) -> Mask:
        """The visible slots that have, of every field, one of its values."""
        mask = bytes_ = Mask(visible)
        for name, values in conditions:
            for value in values:
                if (name, value) in self.slots:
                    slots = self.slots[name, value]
                    for i in range(len(slots)):
                        bytes_[slots[i]] |= 2
            for i in range(len(bytes_)):
                bytes_[i] = bytes_[i] == 3
        size = 0
        for i in range(len(bytes_)):
            size += bytes_[i]
        mask.size = size
        return mask
