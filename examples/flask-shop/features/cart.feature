@SHOP-1
Feature: The cart

  Background:
    Given the shop is open

  @strong
  Scenario Outline: Adding tea
    When the customer adds <count> of "<product>"
    Then the cart lists "<count> x <product>"
    And the total is "<total>"

    Examples:
      | count | product | total |
      | 1     | Sencha  | 6.00  |
      | 2     | Assam   | 8.00  |

  @weak
  Scenario: The total changes
    When the customer adds 1 of "Assam"
    Then the total is updated
