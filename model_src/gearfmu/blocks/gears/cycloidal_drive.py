from gearfmu.blocks.laws import Mesh, RigidGear, friction_models
from gearfmu.language import Integer, Shaft


class CycloidalDrive(RigidGear):
    """A lobed disc that an eccentric rolls round a ring of pins. Its backlash is the data sheet's lost motion."""

    eccentric = Shaft("The fast shaft")
    disc = Shaft("The slow shaft, which turns against the eccentric", given="torque")
    ring = Shaft("The ring of pins", given=None, optional=True)

    lobes = Integer(29, "Lobes on the disc", at_least=1, required=True)
    pins = Integer(30, "Pins in the ring; more than the lobes", at_least=2, required=True)
    friction_model = friction_models("constant")
    meshes = (
        Mesh(
            compliant=True,
            defaults={"efficiency": 0.85, "stiffness": 3e5, "backlash": 3e-4, "teeth": 29},
            follows={"teeth": "lobes"},
        ),
    )

    def equations(self) -> None:
        self.require(self.pins > self.lobes, self.pins, "above lobes")
        ring = self.ring.speed
        self.mesh(self.eccentric.speed - ring, self.disc.speed - ring, -self.lobes / (self.pins - self.lobes))
