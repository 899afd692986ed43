Feature: Till
  Adding a tea raises the total to 32, and the note says "Added 1 tea".

  Scenario: One tea
    Given the page
    When I add a tea
    Then the total is "32"

  Scenario: Another tea
    When I add a tea
    Then the total is "44"
