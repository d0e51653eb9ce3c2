from contextlib import closing
from itertools import islice

import pytest

from bridge.apps.editor.appearance import SKINS
from bridge.design import fidelity
from tests.apps.editor.clumsy import clumsy_steps

STEPS = 30


@pytest.mark.parametrize("skin", SKINS)
def test_the_page_never_fails_shows_the_document_and_does_the_same_twice(editors, skin):
    seed = SKINS.index(skin)
    with closing(editors.new(skin, arrangement=seed)) as first, closing(editors.new(skin, arrangement=seed)) as second:
        for actions in islice(clumsy_steps(first, seed), STEPS):
            assert first.act(*actions) == second.act(*actions), actions
        assert first.design == second.design
        assert fidelity.measure(first.design, first.export())[0] >= fidelity.TRUSTED
