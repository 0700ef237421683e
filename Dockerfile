FROM python:3.13-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements-dev.txt "/source[team]" \
    && rm -r /source \
    && useradd --create-home marginlab \
    && install -d -o marginlab /data
USER marginlab
ENV MARGINLAB_HOME=/data
EXPOSE 8000
ENTRYPOINT ["marginlab"]
CMD ["serve", "--host", "0.0.0.0"]
