"""What is wrong with one pass on a deck, as far as it shows without the others."""

from spanperch_core.deck import Deck
from spanperch_core.finding import PassFault
from spanperch_core.recording import Pass
from spanperch_core.vehicle import Vehicle
from spanperch_models.signals.channel_checks import channel_faults


def pass_faults(one_pass: Pass, deck: Deck, vehicle: Vehicle | None) -> list[PassFault]:
    return channel_faults(one_pass)
