from contextlib import closing

import pytest

from tests.apps.editor.driving import Editors


@pytest.fixture(scope="package")
def editors(tmp_path_factory):
    with closing(Editors(tmp_path_factory.mktemp("editor"))) as started:
        yield started


@pytest.fixture
def studio(editors):
    """The layout that shows every section and the layers at once."""
    return editors["figma"]
