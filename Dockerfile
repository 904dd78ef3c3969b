FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY main.go ./
COPY internal internal
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -o /submit-queue \
    -ldflags "-s -w -X github.com/submitqueue/submit-queue/internal/cli.version=${VERSION}" .

FROM alpine:3.22
RUN apk add --no-cache ca-certificates git && adduser -D -u 10001 queue
COPY --from=build /submit-queue /usr/local/bin/submit-queue
USER 10001
WORKDIR /home/queue
ENTRYPOINT ["submit-queue"]
CMD ["run"]
