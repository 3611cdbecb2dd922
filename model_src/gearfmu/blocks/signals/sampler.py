from gearfmu.blocks.laws.signals import ANY
from gearfmu.language import Block, Count, Input, Output, Parameter, floor, sign, where


class Sampler(Block):
    """Samples a signal, rounds it and holds it: an encoder, a converter, or a bus with a delay."""

    input = Input(ANY, "The signal that is sampled")

    sample_time = Parameter(0.01, "s", "Time from one sample to the next", above=0, required=True)
    quantum = Parameter(0, ANY, "Each sample is rounded to a multiple of this; 0 is not at all", at_least=0)
    delay_samples = Count(0, "Samples by which the output is late; fixed at build time", at_most=1000)

    output = Output(ANY, "The sample that is held")

    def equations(self) -> None:
        steps = sign(self.input) * floor(abs(self.input) / self.quantum + 0.5)
        sample = where(self.quantum > 0, self.quantum * steps, self.input)
        has_begun = self.sampled("has_begun", self.sample_time)
        has_begun.next = 1
        newer = sample
        for age in range(self.delay_samples + 1):
            held = self.sampled(f"sample {age}", self.sample_time)
            held.next = where(has_begun, newer, sample)
            newer = held
        self.output = newer
