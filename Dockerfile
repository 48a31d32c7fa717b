FROM golang:1.26-alpine AS build
# The image pins its own Go; this lets go.mod ask for a later patch release.
ENV CGO_ENABLED=0 GOTOOLCHAIN=auto
WORKDIR /src
COPY go.mod go.sum ./
RUN --mount=type=cache,target=/go/pkg/mod go mod download
COPY . .
ARG VERSION
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    go build -trimpath -pgo=cmd/nightjar/release.pgo -ldflags="-s -w -X main.release=$VERSION" -o /nightjar ./cmd/nightjar

FROM alpine:3.23
RUN apk add --no-cache ca-certificates tzdata \
 && adduser -D -H -u 10001 nightjar \
 && mkdir /data \
 && chown nightjar:nightjar /data
COPY --from=build /nightjar /usr/local/bin/nightjar
USER 10001:10001
WORKDIR /data
ENV NIGHTJAR_DATA_DIR=/data NIGHTJAR_HTTP_ADDR=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["nightjar"]
CMD ["serve"]
