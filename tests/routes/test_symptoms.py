from difftest.routes.symptoms import crash_site


def test_a_place_does_not_depend_on_the_sizes_in_a_type():
    sites = {crash_site(f"error: cannot fold tensor<{it}xi8>") for it in ("?x?", "4x?", "2")}
    assert sites == {"error: cannot fold tensor<_>"}
