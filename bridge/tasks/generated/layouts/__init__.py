"""The families of layouts. Their order is part of the generator's version."""

from types import ModuleType

from bridge.tasks.generated.layouts import banners, cards, charts, held_out, menus, posters, screens, slides, social
from bridge.tasks.generated.layouts.family import Family


def _families(*modules: ModuleType) -> tuple[Family, ...]:
    return tuple(value for module in modules for value in vars(module).values() if isinstance(value, Family))


TRAINING_FAMILIES = _families(posters, slides, charts, social, banners, cards, menus, screens)
TEST_FAMILIES = _families(held_out)
