from driver import Server
from playwright.sync_api import expect

import fitlens
from fitlens.words import number


def cells(app, field):
    return app.page.locator(f".ag-cell[col-id={field}]")


def test_the_preview_says_what_was_set_aside_and_brings_it_back(app, tmp_path):
    rows = [
        f"{name};{x},5;{y}"
        for x, (name, y) in enumerate(zip("abcdefgé", [3, 1, 4, -99, 5, 9, 2, 6], strict=True))
    ]
    (tmp_path / "messy.csv").write_text(
        "\n".join(["My survey", "", "name;x;y", *rows, "Total;32;-69"]), "cp1252"
    )
    app.upload(tmp_path / "messy.csv")
    preview = app.section("preview")
    expect(preview).to_contain_text("8 rows, 3 columns")
    preview.locator(".note", has_text="Total").get_by_text("Bring back").click()
    expect(preview).to_contain_text("9 rows, 3 columns")
    app.shows(45)
    preview.get_by_label("Also treat as missing").fill("-99")
    app.press("Use this table")
    app.shows(8)
    expect(app.section("left_out")).to_contain_text("1 row, missing y: 4")


def test_a_failed_upload_leaves_the_work_untouched(app, tmp_path):
    app.exclude(6)
    (tmp_path / "broken.xlsx").write_bytes(b"PK\x03\x04 not a workbook")
    app.upload(tmp_path / "broken.xlsx")
    expect(app.section("preview").get_by_role("alert")).to_contain_text("broken.xlsx")
    app.page.keyboard.press("Escape")
    app.shows(44)
    expect(app.section("source")).to_contain_text("duncan.csv")


def test_a_dropped_file_opens_and_markup_stays_text(app):
    text = "name,<i>x</i>,y\\n" + "".join(
        f"<img src=x onerror=boom({k})>,{k},{k * k % 7}\\n" for k in (1, 2, 4, 5, 8, 9)
    )
    transfer = app.page.evaluate_handle(
        f"() => {{ const t = new DataTransfer(); t.items.add(new File(['{text}'], '<u>a.csv')); return t; }}"
    )
    app.page.dispatch_event("#panel-qq", "drop", {"dataTransfer": transfer})
    app.shows(6)
    expect(app.section("source")).to_contain_text("<u>a.csv")
    expect(app.page.locator("#panel-ccpr .xtitle")).to_have_text("<i>x</i>")
    app.page.mouse.move(*app.spot("qq", 2))
    expect(app.page.locator("#hover h3")).to_contain_text("<img src=x onerror=boom(2)>")
    app.view("Data")
    expect(cells(app, "c0").first).to_have_text("<img src=x onerror=boom(1)>")


def test_pasted_cells_open_and_can_be_deleted(app):
    app.press("Paste cells")
    app.page.get_by_label("Cells", exact=True).fill("dose\tgain\n1\t2\n2\t5\n4\t5\n7\t9\n")
    app.press("Use these cells")
    app.shows(4)
    app.page.on("dialog", lambda question: question.accept())
    app.press("My uploads")
    app.press("Delete")
    expect(app.section("problem")).to_contain_text("pasted.tsv is no longer on the server")


def test_a_slow_sort_can_be_cancelled(app):
    app.view("Data")
    top = app.page.locator(".ag-row[row-index='0'] [col-id=c0]")
    expect(top).to_have_text("accountant")
    app.page.route("**/api/rows", lambda route: None, times=1)  # never answered
    app.page.locator(".ag-header-cell[col-id=c2] .ag-header-cell-text").click()
    app.page.locator("#status", has_text="Sorting").get_by_role("button", name="Cancel").click()
    expect(app.page.locator("#status")).to_be_hidden()
    expect(app.page.locator(".ag-header-cell[col-id=c2]")).to_have_attribute("aria-sort", "none")
    expect(top).to_have_text("accountant")


def test_the_grid_sorts_filters_and_shares_the_selection(app):
    app.click("qq", 2)
    app.view("Data")
    expect(app.page.locator(".is-selected [col-id=c0]")).to_have_text(["pilot"])
    for _ in range(2):
        app.page.locator(".ag-header-cell[col-id=c2] .ag-header-cell-text").click()
    top = app.page.locator(".ag-row[row-index='0'] [col-id=c0]")
    expect(top).to_have_text("RR.engineer")
    top.click()
    app.selected(2)
    app.page.locator(".ag-header-cell[col-id=c0] .ag-header-cell-filter-button").click()
    app.page.keyboard.type("STORE")
    expect(cells(app, "c0")).to_have_text(["store.manager", "store.clerk"])
    app.page.keyboard.press("Escape")
    app.press("Select all listed")
    expect(app.section("selected")).to_contain_text("store.manager and store.clerk")
    app.page.keyboard.press("x")
    expect(cells(app, "status")).to_have_text(["excluded"] * 2)


def test_a_column_can_become_a_category_with_a_chosen_base(app, classic):
    app.example("Ozone", 111)
    app.formula("Ozone ~ Month")
    app.view("Data")
    app.page.get_by_label("Rows to list").select_option("left")
    expect(cells(app, "status").first).to_have_text("missing Ozone")
    app.page.get_by_label("Columns", exact=True).check()
    app.page.get_by_label("Type of Month").select_option("category")
    app.page.get_by_label("Base level of Month").select_option("7")
    july = fitlens.fit(classic("airquality.csv"), "Ozone ~ factor(Month)").coefficients.estimate[
        "factor(Month)7"
    ]
    expect(app.estimate("Month [5]")).to_have_text(number(-july))


def test_an_oversized_upload_is_refused_before_it_is_sent(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("FITLENS_MAX_UPLOAD_MB", "1")
    (tmp_path / "big.csv").write_text("x,y\n" + "1,2\n" * 400_000)
    with Server(tmp_path / "store") as server:
        app = visit(server.url)
        app.upload(tmp_path / "big.csv")
        expect(app.page.locator("#status")).to_contain_text("FITLENS_MAX_UPLOAD_MB")
        assert (
            app.page.request.post(server.url + "api/upload?name=a.csv", data=b"1" * 1_500_000).status == 400
        )
        app.shows(45)
    assert list((tmp_path / "store").iterdir()) == []


def test_a_corrected_file_keeps_the_work_and_tells_what_it_could_not(app, duncan, tmp_path):
    first = duncan.drop(1)
    first.to_csv(tmp_path / "first.csv", index=False)
    app.upload(tmp_path / "first.csv")
    app.shows(44)
    app.formula("income ~ education")
    expect(app.estimate("income")).to_have_count(0)
    app.settle()
    app.exclude(5, 15)
    first.drop([2, 16]).to_csv(tmp_path / "second.csv", index=False)
    app.upload(tmp_path / "second.csv")
    app.shows(41)
    expect(app.page.locator("#formula")).to_have_value("income ~ education")
    expect(app.section("excluded")).to_contain_text("minister")
    expect(app.page.locator("#status")).to_contain_text("no longer excluded")
