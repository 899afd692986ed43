"""A runner whose tests are `.toy` files, with a step on each line: `open PATH`, `click ID` or `expect ID TEXT`."""

from e2eval.runners.base import FoundTests, Reader
from scoring.model.inventory import ProjectText, Test


class ToyReader(Reader):
    noun = "toy tests"

    def find(self, path, settings):
        tests = [
            Test(
                runner="toy",
                project_id=path.name,
                requirement_id=file.stem,
                test_id="1",
                requirement="",
                project=ProjectText(files={file.name: file.read_text()}, folder=str(path.resolve())),
                file=file.name,
            )
            for file in sorted(path.glob("*.toy"))
        ]
        return FoundTests(tests, []) if tests else None


READER = ToyReader()
