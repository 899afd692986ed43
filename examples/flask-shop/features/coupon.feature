@SHOP-2
Feature: Coupons

  Background:
    Given the shop is open

  @strong
  Scenario: A valid coupon
    When the customer adds 1 of "Sencha"
    And the customer applies the coupon "HALF"
    Then the total is "3.00"
    And the message says "Coupon applied"

  @weak
  Scenario: The discount shows
    When the customer adds 1 of "Assam"
    And the customer applies the coupon "HALF"
    Then the total is halved
