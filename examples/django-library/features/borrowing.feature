Feature: Borrowing
  When a reader borrows a book, the receipt names the book and the days of the loan,
  and the copies left go down by one.

  Background:
    Given the library has 3 copies of "Emma"

  @strong
  Scenario: Borrowing a book
    When the reader borrows "Emma"
    Then the receipt says "Emma is yours for 14 days"
    And the copies left are "2"

  @weak
  Scenario: Getting a receipt
    When the reader borrows "Emma"
    Then the receipt is correct
