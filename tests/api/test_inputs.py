from django.core.validators import MaxLengthValidator

from core.api.inputs import Text


def test_long_text_is_not_scanned_again_but_its_length_is_checked():
    assert [type(validator) for validator in Text(max_length=5).validators] == [MaxLengthValidator]
