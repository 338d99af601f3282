import hashlib

import pytest

from onward import model


@pytest.mark.parametrize("size", [0, model.WORTH_OPENSSL_BYTES, model.WORTH_OPENSSL_BYTES + 1])
def test_a_digest_is_sha1_at_any_size(size):
    assert model.digest(bytes(size)) == hashlib.sha1(bytes(size)).digest()
