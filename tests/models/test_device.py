import pytest

from suiko import SuikoError
from suiko.models.device import get_device


def test_get_device_reads_environment(monkeypatch):
    monkeypatch.setenv("SUIKO_DEVICE", "cpu")
    assert get_device().type == "cpu"


@pytest.mark.parametrize(("name", "message"), [("gpu", "set it to cpu, cuda"), ("cuda:99", "no such device")])
def test_get_device_rejects_invalid_name(monkeypatch, name, message):
    monkeypatch.setenv("SUIKO_DEVICE", name)
    with pytest.raises(SuikoError, match=message):
        get_device()
