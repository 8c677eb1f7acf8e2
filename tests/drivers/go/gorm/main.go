// Gorm uses GORM, on pgx and the pool of database/sql.
package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	"github.com/eddydb/eddy/tests/drivers/go/check"
)

type Author struct {
	ID    uint
	Name  string `gorm:"size:100;not null;unique;comment:as on the cover"`
	Books []Book `gorm:"constraint:OnDelete:CASCADE"`
}

type Book struct {
	ID       uint
	AuthorID *uint
	Title    string         `gorm:"not null"`
	Price    float64        `gorm:"type:numeric(8,2);index;check:price >= 0"`
	Binding  string         `gorm:"default:paper"`
	Details  map[string]int `gorm:"type:jsonb;serializer:json"`
	Cover    []byte
	Added    time.Time
}

// revisedBook is Book in a later version of the program.
type revisedBook struct {
	Book
	InPrint bool `gorm:"not null;default:true"`
}

func (revisedBook) TableName() string { return "books" }

func main() {
	config := postgres.Config{PreferSimpleProtocol: check.Target == "pgbouncer"}
	db := check.Must(gorm.Open(postgres.New(config), &gorm.Config{TranslateError: true, Logger: logger.Discard}))
	check.OK(db.AutoMigrate(&Author{}, &Book{}))
	useTransactions(db)
	migrateAgain(db)
	introspect(db.Migrator())
	if check.Target != "postgres" {
		useLiveQueries(db)
	}
	fmt.Println("ok")
}

func useTransactions(db *gorm.DB) {
	check.OK(db.Transaction(func(tx *gorm.DB) error {
		check.OK(tx.Create(&Author{Name: "Jane O'Austen", Books: []Book{
			{Title: "Emma", Price: 7.5, Details: map[string]int{"pages": 474}, Cover: []byte{0, 255}, Added: check.Added},
			{Title: "Persuasion", Price: 6},
		}}).Error)
		err := tx.Transaction(func(nested *gorm.DB) error {
			check.OK(nested.Where("price > ?", 0).Delete(&Book{}).Error)
			return nested.Create(&Author{Name: "Jane O'Austen"}).Error
		})
		check.Prints("true", errors.Is(err, gorm.ErrDuplicatedKey))
		var book Book
		check.OK(tx.Clauses(clause.Locking{Strength: "UPDATE"}).Last(&book).Error)
		return tx.Model(&book).Update("price", gorm.Expr("price * ?", 2)).Error
	}))
	var author Author
	check.OK(db.Preload("Books", func(db *gorm.DB) *gorm.DB { return db.Order("price") }).First(&author).Error)
	b := author.Books[0]
	check.Prints("7.5 paper map[pages:474] [0 255] true 12", b.Price, b.Binding, b.Details, b.Cover, b.Added.Equal(check.Added),
		author.Books[1].Price)
}

// changes is a logger that keeps the statements that are not queries.
type changes struct {
	logger.Interface
	statements []string
}

func (c *changes) Trace(_ context.Context, _ time.Time, statement func() (string, int64), _ error) {
	if sql, _ := statement(); !strings.HasPrefix(strings.TrimSpace(sql), "SELECT") {
		c.statements = append(c.statements, sql)
	}
}

// migrateAgain shows that GORM finds in the catalogs just what it has made.
func migrateAgain(db *gorm.DB) {
	log := &changes{Interface: logger.Discard}
	check.OK(db.Session(&gorm.Session{Logger: log}).AutoMigrate(&Author{}, &revisedBook{}))
	check.Prints(`[ALTER TABLE "books" ADD "in_print" boolean NOT NULL DEFAULT true]`, log.statements)
}

func introspect(migrator gorm.Migrator) {
	check.Prints("[authors books]", slices.Sorted(slices.Values(check.Must(migrator.GetTables()))))
	check.Prints("true true", migrator.HasIndex(&Book{}, "Price"), migrator.HasConstraint(&Author{}, "Books"))
	for _, column := range check.Must(migrator.ColumnTypes(&Author{})) {
		primary, _ := column.PrimaryKey()
		unique, _ := column.Unique()
		comment, _ := column.Comment()
		check.Prints(map[string]string{"id": "int8 true false ", "name": "varchar false true as on the cover"}[column.Name()],
			column.DatabaseTypeName(), primary, unique, comment)
	}
	index := check.Must(migrator.GetIndexes(&Book{}))[0]
	check.Prints("idx_books_price [price]", index.Name(), index.Columns())
}

func useLiveQueries(db *gorm.DB) {
	placeholder := regexp.MustCompile(`\$\d`)
	var subscription int64
	check.OK(db.Raw("SUBSCRIBE ?", db.Model(&Book{}).Select("title").Where("price < ?", 10)).Scan(&subscription).Error)
	check.Live(check.Pool{
		QueryRow: func(sql string, args ...any) check.Row {
			return db.Raw(placeholder.ReplaceAllString(sql, "?"), args...).Row()
		},
		Exec: func(sql string, args ...any) error {
			return db.Exec(placeholder.ReplaceAllString(sql, "?"), args...).Error
		},
		AddBook: func(title string, price int) error {
			return db.Create(&Book{Title: title, Price: float64(price)}).Error
		},
	}, subscription)
}
