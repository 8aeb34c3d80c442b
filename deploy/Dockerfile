# From the repository's root:  docker build -f deploy/Dockerfile -t zapyflow .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
ARG VERSION=dev
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH scripts/build.sh /out/zapyflow && mkdir /out/data

# This base holds the trusted root certificates and little else.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/zapyflow /usr/local/bin/zapyflow
COPY --from=build --chown=nonroot:nonroot /out/data /data
ENV ZAPYFLOW_LISTEN=0.0.0.0:8080 ZAPYFLOW_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["zapyflow"]
CMD ["serve"]
