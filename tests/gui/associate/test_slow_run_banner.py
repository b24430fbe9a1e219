"""The banner of a run that cannot finish."""

from helpers.dense_data import make_dense_data

from assoclab.core.associators import slow_runs
from assoclab.gui.associate.slow_run_banner import SlowRunBanner


def test_one_click_restarts_a_slow_run_with_a_setting_that_finishes(driver, monkeypatch):
    monkeypatch.setattr(slow_runs, "WARNING_DELAY_SECONDS", 0)
    driver.open_dataset(make_dense_data(1, 3000, 80, 0.4))
    tab = driver.window.associate
    slow_record = driver.run_associator("Apriori -T 1 -C 1.9 -D 0.6", wait=False)
    banner = tab.findChild(SlowRunBanner)
    driver.wait_until(banner.isVisible)
    assert "may take" in banner.label.text()

    driver.click(banner.buttons[0])
    driver.wait_until(lambda: tab.result_list.current_record.is_complete)
    assert not slow_record.is_complete
    assert tab.scheme_field.scheme.lower_bound > 0.4
    assert tab.result_list.current_record.associator == tab.scheme_field.scheme
    assert not banner.isVisible()
