package payload

import (
	"strings"
	"sync"
)

// dictionary holds what JSON APIs commonly say, since a body of a few kilobytes says most things only once.
// Nothing in it comes from a customer's data. Stored bodies refer to its bytes, so it must never change.
var dictionary = sync.OnceValue(func() []byte {
	text := []byte(`":null,"":false,"":true,"":[{"":{"https://www.example.com/api/v1/T00:00:00.000Z","`)
	for name := range strings.FieldsSeq(commonNames) {
		text = append(text, `","`+name+`":"`...)
	}
	return text
})

// The commonest come last, where they are cheapest to refer to.
const commonNames = `
action actor author assignee owner sender recipient user username login display_name avatar_url html_url
repository organization project team member role permissions branch commit message body title subject labels comment
comments
private public visibility archived enabled active deleted locked draft default_branch full_name node_id links self
href
channel conversation contact from text content attachments media mime_type file_name size direction timestamp
account application environment livemode api_version version request response result error code reason source target
subscription plan interval trial_end current_period_start current_period_end billing_cycle invoice invoice_id
receipt_url due_date period
charge refund refunds refunded amount_refunded captured fee fees net balance payout dispute authorization
transaction transactions transaction_id
payment payment_method payment_status method gateway provider card brand last4 exp_month exp_year credit_card
bank_account installments
shipment carrier tracking_number tracking_url fulfillment fulfillment_status financial_status shipping
shipping_method shipping_lines
delivery weight grams height width length location warehouse inventory_quantity requires_shipping
product product_id variant variant_id variant_title sku barcode vendor category image image_url options properties
attributes
order order_id order_number number items line_items quantity unit_price price subtotal subtotal_price total
total_price total_amount
discount discounts discount_codes total_discount total_discounts coupon tax taxes taxable tax_lines tax_rate
total_tax amount currency currency_code
customer customer_id first_name last_name company email phone phone_number locale language timezone ip_address
user_agent
address billing billing_address shipping_address address1 address2 line1 line2 street city state province region
postal_code zip country country_code latitude longitude
started_at completed_at cancelled_at canceled_at closed_at processed_at paid_at expires_at deleted_at occurred_at
created_at updated_at created updated
note notes tags metadata reference external_id user_id account_id uuid slug key value count description url name
type status object data event id`
