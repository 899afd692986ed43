setup_function: add_one
steps:
- action: Add another tea
  expectation: The total is "44"
  solution: page.click("#add")
  ground_truth: assert page.inner_text("#total") == "44"
