//! The secret that relay, extension and own clients share, and the proofs made from it.

use std::fmt;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key(#[serde(with = "hex")] [u8; 32]);

/// What one side of a handshake signs. The port is in it so that a stranger on one port cannot pass a
/// challenge on to a relay on another, and the role so that a proof cannot be sent back to its maker.
pub(crate) struct Claim<'a> {
    pub role: &'static str,
    pub port: u16,
    pub caller_nonce: &'a str,
    pub relay_nonce: &'a str,
}

impl Key {
    pub fn generate() -> Self {
        Self(random())
    }

    /// The bearer token for callers whose OS user the relay cannot learn. The key cannot be had from it.
    pub fn token(&self) -> String {
        hex::encode(self.mac("token").finalize().into_bytes())
    }

    /// What the user pastes into an extension that cannot read the pairing file.
    pub fn pairing_code(&self, port: u16) -> String {
        format!("dbm1-{port}-{}", hex::encode(self.0))
    }

    pub(crate) fn is_token(&self, token: &str) -> bool {
        self.signed("token", token)
    }

    pub(crate) fn prove(&self, claim: &Claim) -> String {
        hex::encode(self.mac(&claim.to_string()).finalize().into_bytes())
    }

    pub(crate) fn is_proof(&self, claim: &Claim, proof: &str) -> bool {
        self.signed(&claim.to_string(), proof)
    }

    fn signed(&self, text: &str, signature: &str) -> bool {
        hex::decode(signature).is_ok_and(|bytes| self.mac(text).verify_slice(&bytes).is_ok())
    }

    fn mac(&self, text: &str) -> Hmac<Sha256> {
        Hmac::new_from_slice(&self.0)
            .map(|mac: Hmac<Sha256>| mac.chain_update(text))
            .expect("HMAC takes any key length")
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Key(hidden)")
    }
}

impl fmt::Display for Claim<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n{}\n{}\n{}", self.role, self.port, self.caller_nonce, self.relay_nonce)
    }
}

pub(crate) fn nonce() -> String {
    hex::encode(random::<16>())
}

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the OS has a source of randomness");
    bytes
}
