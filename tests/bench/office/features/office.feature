Feature: The office
  Notes are listed and counted. An export takes a moment, and a visitor's pass soon expires.

  Background:
    Given the office is open

  Scenario: Adding a note
    When I write "Buy tea"
    And I press "add"
    Then "count" comes to say "2 notes"
    And the last note is "Buy tea"

  Scenario: Adding a note slowly
    When I write "Buy milk"
    And I press "add"
    And I wait 2 seconds
    Then "count" says "2 notes"

  Scenario: Coming back to an export
    When I press "export"
    And I wait 1.5 seconds
    And I press "refresh"
    Then "state" comes to say "Exported 1"

  Scenario: Watching an export
    When I press "watch"
    Then "state" comes to say "Exported 1"

  Scenario: A fresh pass
    When I press "issue"
    Then "door" comes to say "Issued"
    When I press "enter"
    Then "door" comes to say "Welcome"

  Scenario: An old pass
    When I press "issue"
    Then "door" comes to say "Issued"
    When I wait 2 seconds
    And I press "enter"
    Then "door" comes to say "Expired"
