import fitlens


def test_the_handle_reads_back_what_is_done_in_the_dashboard(visit, duncan):
    with fitlens.explore(
        duncan.set_index("occupation"), "prestige ~ income + education", show=False
    ) as session:
        app = visit(session.url)
        assert "minister" in app.labels("influence")
        app.exclude(6, 16)
        assert session.excluded == ["minister", "conductor"]
        assert round(session.fit.coefficients.estimate["income"], 3) == 0.867
        app.example("Stopping distances", 50)
        assert session.fit.summary.n == 43
