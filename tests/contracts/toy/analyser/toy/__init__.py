from scoring.model.reviews import Finding, Severity, Status
from scoring.model.static_facts import StaticFacts, StaticResult
from scoring.runners.base import Analyser


class ToyAnalyser(Analyser):
    def verify(self, test):
        lines = test.project.files[test.file].splitlines()
        checks = sum(line.startswith("expect") for line in lines)
        facts = StaticFacts(python_parseable=True, scenario_present=True, gherkin_steps=lines, assertion_count=checks)
        status = Status.PASS if checks else Status.WARNING
        finding = Finding(criterion="checks", status=status, severity=Severity.MAJOR, reasoning=f"It has {checks}.")
        return StaticResult(facts=facts, findings=[finding])

    def code_files(self, test):
        return [test.file]


ANALYSER = ToyAnalyser()
