"""The keys and JWTs of a NATS server in operator mode. Debian does not have the tool for them."""

import base64
import binascii
import json
import subprocess

# The first byte of an encoded key, which gives its first letter.
ACCOUNT, OPERATOR, SEED, USER = (ord(letter) - ord("A") << 3 for letter in "AOSU")


def openssl(*arguments):
    return subprocess.run(["openssl", *arguments], capture_output=True, check=True).stdout


def encode_key(data):
    checksum = binascii.crc_hqx(data, 0).to_bytes(2, "little")
    return base64.b32encode(data + checksum).decode().rstrip("=")


def encode_part(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Key:
    def __init__(self, directory, role):
        private = openssl("genpkey", "-algorithm", "ed25519", "-outform", "DER")
        self.seed = encode_key(bytes([SEED | role >> 5, role << 3 & 0xFF]) + private[-32:])
        self._path = directory / f"{self.seed}.der"
        self._path.write_bytes(private)
        public = openssl("pkey", "-in", self._path, "-pubout", "-outform", "DER")
        self.public = encode_key(bytes([role]) + public[-32:])

    def issue(self, subject, kind, **facts):
        """A JWT about another key."""
        header = {"typ": "JWT", "alg": "ed25519-nkey"}
        nats = {"type": kind, "version": 2, **facts}
        claims = {"iss": self.public, "sub": subject.public, "nats": nats}
        signed = self._path.with_suffix(".txt")
        signed.write_text(".".join(encode_part(json.dumps(p).encode()) for p in (header, claims)))
        signature = openssl("pkeyutl", "-sign", "-rawin", "-inkey", self._path, "-in", signed)
        return f"{signed.read_text()}.{encode_part(signature)}"


class Operator:
    """It has one account with JetStream. `settings` are for the broker."""

    UNLIMITED = dict.fromkeys(["subs", "data", "payload"], -1)

    def __init__(self, directory):
        self._directory = directory
        own, system, self.account = (Key(directory, role) for role in (OPERATOR, ACCOUNT, ACCOUNT))
        limits = dict.fromkeys(["conn", "mem_storage", "disk_storage", "streams", "consumer"], -1)
        accounts = {
            system.public: own.issue(system, "account"),
            self.account.public: own.issue(self.account, "account", limits=limits | self.UNLIMITED),
        }
        self.settings = (
            f'operator: "{own.issue(own, "operator")}"\nsystem_account: {system.public}\n'
            f"resolver: MEMORY\nresolver_preload: {json.dumps(accounts)}\n"
        )

    def write_credentials(self, name, account):
        user, path = Key(self._directory, USER), self._directory / f"{name}.creds"
        jwt = account.issue(user, "user", **self.UNLIMITED)
        path.write_text(
            "".join(
                f"-----BEGIN {title}-----\n{text}\n------END {title}------\n\n"
                for title, text in [("NATS USER JWT", jwt), ("USER NKEY SEED", user.seed)]
            )
        )
        return path
