// The field benchmark's task with fantasy. Its argument is the scripted model's URL.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/openaicompat"
)

type readInput struct {
	FilePath string `json:"file_path"`
}

func readFile(_ context.Context, input readInput, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
	content, err := os.ReadFile(input.FilePath)
	return fantasy.NewTextResponse(string(content)), err
}

func printText(_, text string) error {
	_, err := fmt.Print(text)
	return err
}

func run(ctx context.Context, url string) error {
	provider, err := openaicompat.New(openaicompat.WithBaseURL(url+"/v1"), openaicompat.WithAPIKey("dummy"))
	if err != nil {
		return err
	}
	model, err := provider.LanguageModel(ctx, "scripted")
	if err != nil {
		return err
	}
	agent := fantasy.NewAgent(model, fantasy.WithTools(fantasy.NewAgentTool("read_file", "Reads a file.", readFile)))
	_, err = agent.Stream(ctx, fantasy.AgentStreamCall{Prompt: "Read on.", OnTextDelta: printText})
	return err
}

func main() {
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
