from selenium import webdriver

from ..base import Executor
from ..failures import failed_report, failure_of


class ToyExecutor(Executor):
    def run(self, job, project, listener):
        driver = webdriver.Chrome()
        for number, line in enumerate((project / job["file"]).read_text().splitlines(), 1):
            verb, subject, *expected = line.split()
            step = {"type": {"open": "given", "click": "when", "expect": "then"}[verb], "text": line, "line": number}
            listener.before_step(step)
            try:
                if verb == "open":
                    driver.get(job["hosting"]["url"] + subject)
                elif verb == "click":
                    driver.find_element("id", subject).click()
                else:
                    assert [driver.find_element("id", subject).text] == expected
            except Exception as error:  # noqa: BLE001
                listener.failed()
                return failed_report(failure_of("step", error, project, step, None))
            listener.after_step(step)
        return {"outcome": "pass"}


EXECUTOR = ToyExecutor()
