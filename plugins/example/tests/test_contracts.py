from apezoo import testing


def test_the_plugin_keeps_its_contracts():
    testing.check_stream("difference", {"gain": 4})
    testing.check_stream("height")
    testing.check_encoder("resnet-stem")
    testing.check_loss("poly")
    testing.check_loss("poly", multi_label=True)
    testing.check_ethogram("orangutan")
    testing.check_recipe("orangutan-small")
