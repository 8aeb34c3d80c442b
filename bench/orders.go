package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/zapyflow/zapyflow/internal/testkit/pgtest"
)

const orderSize = 4 << 10

// measureOrders is where compression costs the most. The other loads' bodies are one letter repeated.
func measureOrders(m *measurement) {
	single := m.standardOn(m.start())
	single.size, single.orders = orderSize, true
	m.compareRates(figure{name: "Delivered, JSON orders of 4 KiB", baseline: "relay"}, single, m.onRelay(single))
}

func measureCompression(m *measurement) {
	in := m.start()
	many := bulk(m.standardOn(in).to, m.scaled(25_000))
	many.size, many.orders = orderSize, true
	// A first round brings the queue and SQLite's log to their working sizes, which do not grow with history.
	m.apply(many)
	m.vacuum(in)
	before := m.diskBytes(in)
	m.apply(many)
	m.vacuum(in)
	each := float64(m.diskBytes(in)-before) / float64(many.events)
	const name = "Disk for each order of 4 KiB, with its delivery and attempt"
	m.compare(figure{name: name, unit: plainBytes, baseline: "its size", must: atMost(0.5)}, each, orderSize)
}

// vacuum takes out the space that the queue has used and will use again, since it follows the backlog and not history.
func (m *measurement) vacuum(in *instance) {
	if in.postgres != nil && m.ok(nil) {
		m.ok(pgtest.Exec(in.postgres.URL(), "VACUUM FULL zapyflow.queue"))
	}
}

// orders are made once, so that the publishers take no processor time from what is measured.
// Each body is compressed by itself, so using one again saves nothing.
var orders = sync.OnceValue(func() (bodies [][]byte) {
	maker := orderMaker{rand.New(rand.NewPCG(1, 2))}
	for range 500 {
		bodies = append(bodies, maker.body())
	}
	return bodies
})

type order struct {
	ID        string      `json:"id"`
	Number    int         `json:"number"`
	Status    string      `json:"status"`
	Currency  string      `json:"currency"`
	CreatedAt time.Time   `json:"created_at"`
	UpdatedAt time.Time   `json:"updated_at"`
	Customer  customer    `json:"customer"`
	Billing   address     `json:"billing_address"`
	Shipping  address     `json:"shipping_address"`
	Payment   payment     `json:"payment"`
	Items     []orderItem `json:"line_items"`
	Total     string      `json:"total_price"`
	Note      string      `json:"note"`
}

type customer struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Email string `json:"email"`
	Phone string `json:"phone"`
}

type address struct {
	Name       string `json:"name"`
	Street     string `json:"street"`
	City       string `json:"city"`
	PostalCode string `json:"postal_code"`
	Country    string `json:"country"`
}

type payment struct {
	Method        string `json:"method"`
	TransactionID string `json:"transaction_id"`
	Installments  int    `json:"installments"`
}

type orderItem struct {
	ID               int64  `json:"id"`
	ProductID        int64  `json:"product_id"`
	SKU              string `json:"sku"`
	Title            string `json:"title"`
	Variant          string `json:"variant_title"`
	Quantity         int    `json:"quantity"`
	Price            string `json:"price"`
	Discount         string `json:"total_discount"`
	Tax              string `json:"total_tax"`
	Grams            int    `json:"grams"`
	RequiresShipping bool   `json:"requires_shipping"`
	Fulfillment      string `json:"fulfillment_status"`
	Image            string `json:"image_url"`
}

const (
	firstNames = "Ana Bruno Carla Diego Elisa Fábio Gabriela Heitor Isabel João Karina Lucas Marina Nuno Olívia Paulo"
	lastNames  = "Almeida Barbosa Cardoso Duarte Esteves Ferreira Gonçalves Lima Moreira Nogueira Oliveira Pereira"
	cities     = "Recife Curitiba Salvador Fortaleza Manaus Campinas Goiânia Belém Niterói Florianópolis"
	qualities  = "Classic Organic Waterproof Slim Vintage Compact Premium Handmade Foldable Wireless Padded Everyday"
	materials  = "Cotton Leather Steel Bamboo Linen Ceramic Wool Glass Canvas Walnut Denim Copper"
	products   = "Backpack Kettle Jacket Lamp Notebook Sneakers Blanket Speaker Wallet Teapot Umbrella Headphones Mug"
	colours    = "Black White Navy Olive Sand Burgundy Grey Mustard"
	noteWords  = "please leave the parcel with our neighbour or call before delivery after six gift wrap no invoice " +
		"inside ring twice second floor blue gate thanks weekend only fragile birthday present"
)

type orderMaker struct{ *rand.Rand }

// body returns an order of exactly orderSize bytes, after an empty stamp. The note fills what no item fits into.
func (r orderMaker) body() []byte {
	o := r.order()
	encode := func() []byte {
		text, _ := json.Marshal(o) // these types always encode
		return fmt.Appendf(nil, `%s","order":%s}`, stampTemplate, text)
	}
	for len(encode()) <= orderSize {
		o.Items = append(o.Items, r.item())
	}
	o.Items = o.Items[:len(o.Items)-1]
	room := orderSize - len(encode())
	for len(o.Note) < room {
		o.Note += r.word(noteWords) + " "
	}
	o.Note = o.Note[:room]
	return encode()
}

func (r orderMaker) order() order {
	first, last := r.word(firstNames), r.word(lastNames)
	name := first + " " + last
	createdAt := time.Date(2026, time.January, 1, 0, 0, r.IntN(30_000_000), 0, time.UTC)
	return order{
		ID: r.uuid(), Number: 100_000 + r.IntN(900_000), Status: r.word("paid pending shipped"), Currency: "BRL",
		CreatedAt: createdAt, UpdatedAt: createdAt.Add(time.Duration(r.IntN(9000)) * time.Second),
		Customer: customer{
			ID: r.uuid(), Name: name, Phone: fmt.Sprintf("+55%02d9%08d", 11+r.IntN(80), r.IntN(1e8)),
			Email: strings.ToLower(fmt.Sprintf("%s.%s%d@example.com", first, last, r.IntN(100))),
		},
		Billing: r.address(name), Shipping: r.address(name), Total: r.price(5000),
		Payment: payment{
			Method: r.word("pix credit_card boleto"), TransactionID: r.uuid(), Installments: 1 + r.IntN(12),
		},
	}
}

func (r orderMaker) address(name string) address {
	return address{
		Name: name, Street: fmt.Sprintf("Rua %s %s, %d", r.word(firstNames), r.word(lastNames), 1+r.IntN(3000)),
		City: r.word(cities), PostalCode: fmt.Sprintf("%05d-%03d", r.IntN(1e5), r.IntN(1e3)), Country: "BR",
	}
}

func (r orderMaker) item() orderItem {
	product, productID := r.word(products), 7e12+r.Int64N(1e9)
	return orderItem{
		ID: 14e12 + r.Int64N(1e9), ProductID: productID,
		SKU:     fmt.Sprintf("%s-%05d", strings.ToUpper(product[:3]), r.IntN(1e5)),
		Title:   r.word(qualities) + " " + r.word(materials) + " " + product,
		Variant: r.word(colours) + " / " + r.word("S M L XL"), Quantity: 1 + r.IntN(4),
		Price: r.price(500), Discount: r.price(20), Tax: r.price(60), Grams: 50 + r.IntN(3000),
		RequiresShipping: true, Fulfillment: r.word("unfulfilled fulfilled"),
		Image: fmt.Sprintf("https://cdn.example.com/products/%d/%08x.jpg", productID, r.Uint32()),
	}
}

func (r orderMaker) word(words string) string {
	choices := strings.Fields(words)
	return choices[r.IntN(len(choices))]
}

func (r orderMaker) price(below int) string {
	return fmt.Sprintf("%d.%02d", r.IntN(below), r.IntN(100))
}

func (r orderMaker) uuid() string {
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x",
		r.Uint32(), r.IntN(1<<16), r.IntN(1<<12), r.IntN(1<<12), r.Int64N(1<<48))
}
