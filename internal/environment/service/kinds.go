package service

import (
	"strings"

	"pear/internal/environment/address"
	"pear/internal/environment/database"
)

// kind is one kind of service. With neither a driver nor programs, its addresses are withheld.
type kind struct {
	address.Kind
	// driver lets a checkout have a database of its own on the user's server.
	driver database.Driver
	// programs, one of which must be installed, let a checkout have a server of its own that speaks as Redis does.
	programs []string
}

var kinds = []*kind{
	{Kind: named("PostgreSQL", "5432", "postgres postgresql postgis pgsql pg", "POSTGRES POSTGRESQL PGSQL PG POSTGIS"), driver: database.Postgres},
	{Kind: named("MySQL", "3306", "mysql mysql2 mariadb mysqlgis trilogy", "MYSQL MARIADB"), driver: database.MySQL},
	{Kind: plain("Redis", "6379", "redis rediss valkey valkeys", "REDIS VALKEY"), programs: []string{"redis-server", "valkey-server"}},

	{Kind: named("MongoDB", "27017", "mongodb", "MONGO MONGODB")},
	{Kind: named("SQL Server", "1433", "mssql sqlserver", "MSSQL SQLSERVER")},
	{Kind: named("Oracle", "1521", "oracle", "ORACLE")},
	{Kind: named("CockroachDB", "26257", "cockroach cockroachdb", "COCKROACH COCKROACHDB")},
	{Kind: named("ClickHouse", "", "clickhouse", "CLICKHOUSE")},
	{Kind: plain("libSQL", "", "libsql", "LIBSQL TURSO")},
	{Kind: plain("Prisma Accelerate", "", "prisma", "")},
	{Kind: plain("Cassandra", "9042", "cassandra", "CASSANDRA")},
	{Kind: plain("CouchDB", "5984", "couchdb couchbase", "COUCHDB COUCHBASE")},
	{Kind: plain("Neo4j", "7687", "neo4j bolt", "NEO4J")},
	{Kind: plain("InfluxDB", "8086", "influxdb", "INFLUX INFLUXDB")},
	{Kind: plain("Elasticsearch", "9200", "elasticsearch opensearch", "ELASTICSEARCH ELASTIC OPENSEARCH")},
	{Kind: plain("Memcached", "11211", "memcache memcached pymemcache", "MEMCACHE MEMCACHED")},
	{Kind: plain("RabbitMQ", "5672", "amqp amqps pyamqp", "RABBITMQ RABBIT AMQP")},
	{Kind: plain("Kafka", "9092", "kafka", "KAFKA")},
	{Kind: plain("NATS", "4222", "nats", "NATS")},
	{Kind: plain("MQTT", "1883", "mqtt mqtts", "MQTT")},
	{Kind: plain("SQS", "", "sqs", "SQS")},
}

// plain describes a kind by its usual port, the schemes of its URLs and the words in its variables' names.
func plain(name, port, schemes, words string) address.Kind {
	return address.Kind{Name: name, Port: port, Schemes: strings.Fields(schemes), Words: strings.Fields(words)}
}

// named is plain for a kind whose server holds databases by name.
func named(name, port, schemes, words string) address.Kind {
	k := plain(name, port, schemes, words)
	k.Named = true
	return k
}

func addressKinds() (all []*address.Kind) {
	for _, k := range kinds {
		all = append(all, &k.Kind)
	}
	return all
}

// kindsOf returns an address's kind. If nothing tells that, it returns those that are worth a try.
func kindsOf(a *address.Address) (possible []*kind) {
	for _, k := range kinds {
		if a.Kind == &k.Kind || a.Kind == nil && k.driver != nil {
			possible = append(possible, k)
		}
	}
	return possible
}

// holdsSchema reports whether an address leads to a database that migrations may build.
func holdsSchema(a *address.Address) bool { return a.Kind == nil || a.Kind.Named }

func kindName(a *address.Address) string {
	if a.Kind == nil {
		return "database"
	}
	return a.Kind.Name
}
