// Sends each line of its input through Pinot's Go client, and prints what came of it as JSON.
//
//	probe broker URL | probe controller URL | probe zookeeper ADDRESS CLUSTER
package main

import (
	"bufio"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/startreedata/pinot-client-go/pinot"
)

type outcome struct {
	Rows  [][]any `json:"rows"`
	Codes []int   `json:"codes"`
	Error string  `json:"error"`
}

func connect(way []string) (*pinot.Connection, error) {
	client := &http.Client{Timeout: 3 * time.Second}
	switch way[0] {
	case "controller":
		return pinot.NewFromControllerAndClient(way[1], client)
	case "zookeeper":
		return pinot.NewFromZookeeperAndClient(way[1:2], "", way[2], client)
	default:
		return pinot.NewFromBrokerListAndClient(way[1:2], client)
	}
}

func ask(connection *pinot.Connection, sql string) outcome {
	// The table only picks a broker. The controller lists none for a logical table, as in Pinot.
	response, err := connection.ExecuteSQL("sales_east", sql)
	if err != nil {
		return outcome{Error: err.Error()}
	}
	answer := outcome{Codes: []int{}}
	for _, exception := range response.Exceptions {
		answer.Codes = append(answer.Codes, exception.ErrorCode)
	}
	if response.ResultTable != nil {
		answer.Rows = response.ResultTable.Rows
	}
	return answer
}

func main() {
	connection, err := connect(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if err := json.NewEncoder(os.Stdout).Encode(ask(connection, lines.Text())); err != nil {
			log.Fatal(err)
		}
	}
}
