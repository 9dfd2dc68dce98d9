from scripts.write_performance_page import PAGE, README, page_for, readme_for, recorded


def test_tables_show_the_recorded_figures():
    assert PAGE.read_text() == page_for(recorded()), "run `make figures OPTIONS=--only`"
    assert README.read_text() == readme_for(recorded()), "run `make figures OPTIONS=--only`"
