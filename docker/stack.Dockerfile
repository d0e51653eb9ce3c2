# A Daytona sandbox for a Compose stack. Daytona starts the Docker daemon at each boot.
FROM docker.io/library/docker:28.3.3-dind
COPY stack /stack
WORKDIR /stack
ENTRYPOINT ["tail", "-f", "/dev/null"]
