"""Laws that several blocks share. Users' blocks may build on them too."""

from gearfmu.blocks.laws.elastic import ElasticBlock
from gearfmu.blocks.laws.friction import FrictionBlock
from gearfmu.blocks.laws.gear import Gear, Linkage
from gearfmu.blocks.laws.mesh import RigidGear
from gearfmu.blocks.laws.mesh_keys import Mesh, friction_models, worm_mesh
from gearfmu.blocks.laws.mesh_spring import Spring
from gearfmu.blocks.laws.thread import ThreadedGear, backlash, with_backlash

__all__ = ["ElasticBlock", "FrictionBlock", "Gear", "Linkage", "Mesh", "RigidGear", "Spring", "ThreadedGear"]
__all__ += ["backlash", "friction_models", "with_backlash", "worm_mesh"]
