from gearfmu.blocks.laws import Linkage, Mesh
from gearfmu.language import Parameter, Shaft, Slide, Symbol, cos, sin, sqrt


class SliderCrank(Linkage):
    """A crank and a rod that move a slider to and fro. At an angle of 0 the crank points at the slider's side."""

    crank = Shaft("The crankshaft")
    slider = Slide("The slider, positive away from the crank", given="force")

    crank_radius = Parameter(0.05, "m", "Radius of the crank pin's circle", above=0, required=True)
    rod_length = Parameter(0.2, "m", "Length of the rod, between its pins", above=0, required=True)
    offset = Parameter(0, "m", "How far the slider's line passes from the crankshaft")
    meshes = (Mesh(compliant=None, slides=True, defaults={"stiffness": 1e8}),)

    def equations(self) -> None:
        radius, rod = self.crank_radius, self.rod_length
        self.require(rod > radius + abs(self.offset), rod, "above crank_radius plus the size of offset")

        def lever(angle: Symbol) -> Symbol:
            height = radius * sin(angle) - self.offset
            return -radius * sin(angle) - radius * cos(angle) * height / sqrt(rod**2 - height**2)

        self.link(self.crank.speed, self.slider.velocity, lever, rated_lever=radius)
