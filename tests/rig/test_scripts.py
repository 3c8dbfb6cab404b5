import pytest
import scenes

from bh_lensing.errors import UserError
from bh_lensing.rig.blender.scripts import _compile


@scenes.needs_osl
@pytest.mark.parametrize("engine", ["CYCLES", "BLENDER_EEVEE"])
def test_a_refusal_quotes_the_compiler(scene, engine):
    scene.render.engine = engine
    script = scene.world.node_tree.nodes.new("ShaderNodeScript")
    with pytest.raises(UserError, match="'unheard_of' was not declared"):
        _compile(script, "Broken", "shader broken(output float x = 0) { x = unheard_of; }")
