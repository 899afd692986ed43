Feature: Tea shop

  @SHOP-1
  Scenario: Products add up
    Given the shop is open
    When I add "Assam"
    And I add "Teapot"
    Then the basket lists "Assam, Teapot"
    And the total shows "£38.00"
    And the notice says "Teapot added"

  @SHOP-1
  Scenario: A tea is listed
    Given the shop is open
    When I add "Assam"
    Then the basket lists "Assam"

  @SHOP-2
  Scenario: The code takes 10% off tea
    Given the shop is open
    And the basket holds "Sencha, Teapot"
    When I apply the code "TEA10"
    Then the notice says "Code applied"
    And the total goes down

  @SHOP-2
  Scenario: An unknown code is refused
    Given the shop is open
    And the basket holds "Sencha"
    When I apply the code "FREE"
    Then the notice says "Unknown code"
    And the total shows "£12.00"

  @SHOP-3
  Scenario: An order is placed
    Given the shop is open
    And the basket holds "Assam"
    When I place the order
    Then a notice is displayed
