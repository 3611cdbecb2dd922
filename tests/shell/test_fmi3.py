"""What only the FMI 3 layer has."""

from support.importer import Importer


def test_choices_also_go_through_the_int32_calls():
    with Importer("PlanetPlanet", "fmi3") as fmu:
        choice = [fmu.reference("friction_model")]
        fmu.calls.setInt32(choice, [3])
        assert fmu.calls.getInt32(choice) == fmu.calls.getInt64(choice) == [3]
        with fmu.refusing("friction_model", "7"):
            fmu.calls.setInt32(choice, [7])
        with fmu.refusing("ratio", "wrong call"):
            fmu.calls.getInt32([fmu.reference("ratio")])


def test_there_must_be_one_value_for_each_reference():
    with Importer("PlanetPlanet", "fmi3") as fmu:
        with fmu.refusing("2 values", "needs 1"):
            fmu.calls.setFloat64([fmu.reference("ratio")], [3.0, 4.0])
        with fmu.refusing("1 values", "needs 2"):
            fmu.calls.getFloat64([fmu.reference("ratio")] * 2, nValues=1)


def test_event_mode_must_be_asked_for():
    with Importer("PlanetPlanet", "fmi3") as fmu:
        fmu.start()
        with fmu.refusing("without eventModeUsed"):
            fmu.calls.enterEventMode()
